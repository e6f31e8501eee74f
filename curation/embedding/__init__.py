"""Image embeddings: the networks, their stored vectors, and finding near neighbours."""

"""Label Studio: a managed server, and the sync that runs any board on it."""

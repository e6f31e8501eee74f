"""A real architecture with seeded random weights, small enough to load in every test."""


def write_tiny_embedder(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.Dinov2Config(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=32, patch_size=8
    )
    transformers.Dinov2Model(config).save_pretrained(folder)
    transformers.BitImageProcessor(crop_size={"height": 32, "width": 32}).save_pretrained(folder)
    return folder

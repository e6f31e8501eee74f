"""Tiny CLIP and SigLIP models with seeded random weights, which read both images and text."""

_WORDS = ["<pad>", "<unk>", "a", "red", "dog", "chart", "<eos>"]


def write_dual_encoder(folder, kind):
    import tokenizers
    import torch
    import transformers

    vocabulary = {word: number for number, word in enumerate(_WORDS)}
    end = vocabulary["<eos>"]
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    words.post_processor = tokenizers.processors.TemplateProcessing("$A <eos>", special_tokens=[("<eos>", end)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>").save_pretrained(folder)

    torch.manual_seed(0)
    tower = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = {"vocab_size": len(_WORDS), "pad_token_id": 0, "bos_token_id": None, "eos_token_id": end}
    config = transformers.AutoConfig.for_model(
        kind, text_config=tower | text, vision_config=tower | {"image_size": 32, "patch_size": 8}, projection_dim=32
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.SiglipImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder)
    return folder

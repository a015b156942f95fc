# SPDX-License-Identifier: MIT
"""Writes a Llama model of two layers and random weights, whose tokens are single bytes."""

import gguf
import numpy as np

# Rows of 256 are the least that the K quantisations take.
WIDTH, FEED_FORWARD, HEADS, LAYERS, CONTEXT = 256, 512, 4, 2, 128


def add_vocabulary(writer):
    special = {"<unk>": gguf.TokenType.UNKNOWN, "<s>": gguf.TokenType.CONTROL,
               "</s>": gguf.TokenType.CONTROL}
    tokens = {**special, **{f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}}
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))
    return len(tokens)


def tensor_shapes(token_count):
    layer = {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,), "ffn_down": (WIDTH, FEED_FORWARD),
             **dict.fromkeys(["ffn_gate", "ffn_up"], (FEED_FORWARD, WIDTH)),
             **dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (WIDTH, WIDTH))}
    return {"token_embd": (token_count, WIDTH), "output": (token_count, WIDTH),
            "output_norm": (WIDTH,),
            **{f"blk.{n}.{name}": shape for n in range(LAYERS) for name, shape in layer.items()}}


def write_model(path):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(FEED_FORWARD)
    writer.add_block_count(LAYERS)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)

    rng = np.random.default_rng(1)
    for name, shape in tensor_shapes(add_vocabulary(writer)).items():
        weights = np.ones(shape) if len(shape) == 1 else rng.normal(0, shape[1] ** -0.5, shape)
        writer.add_tensor(f"{name}.weight", weights.astype(np.float32))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

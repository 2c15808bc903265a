"""Fine-tune a vision-language model on the folder that `pixelworld export --format trl` wrote."""

import argparse

import torch
from datasets import Image, List, load_dataset
from peft import LoraConfig
from transformers import AutoProcessor
from trl import SFTConfig, SFTTrainer

# The language model and the layer that feeds it the pages, by SmolVLM's and Qwen-VL's names. The encoder stays frozen.
ADAPTED = r".*(text_model|language_model).*_proj|.*connector.*\.proj"


def split_turns(batch):
    # As prompt and completion, the loss covers the reply alone, and not the image tokens. A chat gives one example
    # for each of its replies, with the turns and the pages that come before it.
    examples = {"prompt": [], "completion": [], **({"images": []} if "images" in batch else {})}
    for row, messages in enumerate(batch["messages"]):
        pages = 0
        for turn, message in enumerate(messages):
            pages += sum(part["type"] == "image" for part in message["content"])
            if message["role"] == "assistant":
                examples["prompt"].append(messages[:turn])
                examples["completion"].append([message])
                if "images" in batch:
                    examples["images"].append(batch["images"][row][:pages])
    return examples


def load_examples(export):
    def decoding(rows, decode):
        return rows.cast_column("images", List(Image(decode=decode))) if "images" in rows.features else rows

    # `map` would store a decoded JPEG by compressing it again, so the pages go through it as bytes.
    rows = decoding(load_dataset(export, split="train"), False)
    return decoding(rows.map(split_turns, batched=True, batch_size=16, remove_columns=["id", "messages"]), True)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--out", default="fine-tuned")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--batch-size", type=int, default=2)
    parser.add_argument("--lora", type=int, metavar="RANK", help="train and save an adapter, not every weight")
    parser.add_argument("--learning-rate", type=float, help="default: 2e-5, or 5e-4 with --lora")
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32", help="of the model's weights")
    parser.add_argument("--longest-edge", type=int, metavar="PX", help="SmolVLM resizes pages to this: 512 is one tile")
    args = parser.parse_args(argv)

    rows = load_examples(args.export)
    on_gpu = torch.cuda.is_available()
    config = SFTConfig(
        output_dir=args.out,
        model_init_kwargs={"dtype": args.dtype},
        max_steps=args.steps,
        per_device_train_batch_size=args.batch_size,
        learning_rate=args.learning_rate or (5e-4 if args.lora else 2e-5),
        warmup_steps=args.steps // 20,
        max_length=None,  # the default cuts image tokens
        bf16=on_gpu and torch.cuda.is_bf16_supported(),
        gradient_checkpointing=on_gpu,  # it saves memory at the cost of time, which a CPU lacks more
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    torch.manual_seed(config.seed)  # the adapter is made before the trainer sets its seed
    adapter = LoraConfig(r=args.lora, lora_alpha=2 * args.lora, target_modules=ADAPTED) if args.lora else None
    size = {"size": {"longest_edge": args.longest_edge}} if args.longest_edge else {}
    processor = AutoProcessor.from_pretrained(args.model, **size)
    trainer = SFTTrainer(args.model, config, train_dataset=rows, processing_class=processor, peft_config=adapter)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()

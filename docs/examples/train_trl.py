"""Fine-tune a vision-language model on the folder that `pixelworld export --format trl` wrote."""

import argparse

import torch
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer


def split_turns(messages):
    # As prompt and completion, the loss covers the reply alone, and not the image tokens.
    return {"prompt": messages[:1], "completion": messages[1:]}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--out", default="fine-tuned")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--batch-size", type=int, default=2)
    args = parser.parse_args(argv)

    rows = load_dataset(args.export, split="train")
    rows = rows.map(split_turns, input_columns="messages", remove_columns="messages")
    config = SFTConfig(
        output_dir=args.out,
        max_steps=args.steps,
        per_device_train_batch_size=args.batch_size,
        max_length=None,  # the default cuts image tokens
        bf16=torch.cuda.is_available() and torch.cuda.is_bf16_supported(),
        logging_steps=1,
        report_to="none",
    )
    trainer = SFTTrainer(model=args.model, args=config, train_dataset=rows)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    main()

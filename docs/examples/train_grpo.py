"""Train a vision-language model by reward, on the folder that `pixelworld export --format trl-grpo` wrote."""

import argparse
import functools

import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from pixelworld.training.rewards import trl_reward


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--out", default="rewarded")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--replies", type=int, default=8, help="sampled for each row, and compared with each other")
    parser.add_argument("--max-tokens", type=int, default=512)
    parser.add_argument("--run-code", action="store_true", help="run the model's programs, to reward code rows")
    args = parser.parse_args(argv)

    config = GRPOConfig(
        output_dir=args.out,
        max_steps=args.steps,
        num_generations=args.replies,
        per_device_train_batch_size=args.replies,
        max_completion_length=args.max_tokens,
        bf16=torch.cuda.is_available() and torch.cuda.is_bf16_supported(),
        logging_steps=1,
        report_to="none",
    )
    trainer = GRPOTrainer(
        model=args.model,
        args=config,
        train_dataset=load_dataset(args.export, split="train"),
        reward_funcs=functools.partial(trl_reward, model=args.model, run_code=args.run_code),
    )
    trainer.train()
    trainer.save_model()
    return trainer


if __name__ == "__main__":
    main()

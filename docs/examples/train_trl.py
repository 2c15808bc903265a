"""Fine-tune a vision-language model on the folders that `pixelworld export --format trl` wrote."""

import argparse
import hashlib
import re
import sys
from pathlib import Path

import torch
from datasets import concatenate_datasets, load_dataset
from peft import LoraConfig
from torch.nn.functional import cross_entropy
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.modeling_outputs import BaseModelOutput
from trl import SFTConfig, SFTTrainer

from pixelworld.evaluation.pruning.sequence import family_of, prune, tokens_to_keep
from pixelworld.files import replacing

# The language model and the layers that feed it the pages, by SmolVLM's and Qwen-VL's names. The encoder stays frozen.
ADAPTED = r".*(text_model|language_model).*_proj|.*connector.*\.proj|.*visual\.merger\.(mlp\.[02]|linear_fc[12])"
NO_LOSS = -100


class ReplyTrainer(SFTTrainer):
    """TRL's loss, from the logits of the replies alone. On a CPU, TRL computes the prompts' too, and discards them."""

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        if self.args.device.type != "cpu" or self.args.world_size > 1 or return_outputs:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        following = inputs["labels"][:, 1:]
        [positions] = (following != NO_LOSS).any(dim=0).nonzero(as_tuple=True)
        unlabelled = {name: value for name, value in inputs.items() if name != "labels"}
        logits = model(**unlabelled, use_cache=False, logits_to_keep=positions).logits
        total = cross_entropy(logits.flatten(0, 1).float(), following[:, positions].flatten(), reduction="sum")
        return total / (num_items_in_batch or (following != NO_LOSS).sum())


class PruningTrainer(ReplyTrainer):
    """Drops the tokens of blank patches as `evaluate --fast` does, so that the model learns to do without them."""

    def __init__(self, model, *args, **keywords):
        super().__init__(model, *args, **keywords)
        self.stock_model, self.family = model, family_of(model.config, "--prune")
        collate, processor, family = self.data_collator, self.processing_class, self.family

        def collate_and_find_ink(rows):
            batch, pages = collate(rows), [page for row in rows for page in row.get("images", ())]
            if pages:
                views = family.views(processor, batch, [page.size for page in pages])
                batch["keep"] = torch.from_numpy(tokens_to_keep(views, pages))
            return batch

        self.data_collator = collate_and_find_ink

    def compute_loss(self, model, inputs, *args, **keywords):
        if "keep" in inputs:
            reply_lengths = (inputs["labels"] != NO_LOSS).sum(dim=1, keepdim=True)
            inputs = prune(self.stock_model, self.family, inputs, inputs["keep"].cpu().numpy())
            # Pruned rows are padded on the left, so each ends with its reply.
            to_end = torch.arange(inputs["input_ids"].shape[1], 0, -1, device=reply_lengths.device)
            inputs["labels"] = inputs["input_ids"].masked_fill(to_end > reply_lengths, NO_LOSS)
            if "inputs_embeds" in inputs:
                del inputs["input_ids"]
        return super().compute_loss(model, inputs, *args, **keywords)


def cache_encoder(model, folder):
    """Make SmolVLM's frozen encoder see each tile once. Its output is stored exactly, at 3 MB a tile."""
    encoder, embedding = model.model.vision_model.encoder, model.model.vision_model.embeddings.patch_embedding
    encode, embed = encoder.forward, embedding.forward
    folder = folder / hashlib.sha256(encoder.layers[-1].mlp.fc2.weight.detach().cpu().float().numpy()).hexdigest()[:12]

    def encode_tile(patches):
        path = folder / f"{hashlib.sha256(patches.cpu().float().numpy().tobytes()).hexdigest()}.pt"
        if not path.exists():
            with replacing(path) as draft:
                torch.save(encode(inputs_embeds=patches[None]).last_hidden_state[0], draft)
        return torch.load(path, map_location=patches.device)

    def forward(inputs_embeds, attention_mask=None):
        if attention_mask is not None:
            return encode(inputs_embeds=inputs_embeds, attention_mask=attention_mask)
        with torch.no_grad():
            return BaseModelOutput(last_hidden_state=torch.stack(list(map(encode_tile, inputs_embeds.detach()))))

    encoder.forward = forward
    # A convolution rounds otherwise in a batch, which would give the same tile another key.
    embedding.forward = lambda tiles: torch.cat([embed(tile[None].contiguous()) for tile in tiles])


def last_checkpoint(out):
    """Return the newest checkpoint that is whole. Its state is the last file to be written."""
    whole = [state.parent for state in Path(out).glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


def parse(argv):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="+", metavar="EXPORT", help="the first one's validation split is used")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--out", default="fine-tuned")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--epochs", type=int, help="in place of --steps")
    parser.add_argument("--batch-size", type=int, default=2)
    parser.add_argument("--lora", type=int, metavar="RANK", help="train and save an adapter, not every weight")
    parser.add_argument("--layers", default=ADAPTED, metavar="REGEX", help="the names of those that --lora adapts")
    parser.add_argument("--learning-rate", type=float, help="default: 2e-5, or 5e-4 with --lora")
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32", help="of the model's weights")
    parser.add_argument("--longest-edge", type=int, metavar="PX", help="SmolVLM resizes pages to this: 512 is one tile")
    parser.add_argument("--prune", action="store_true", help="drop blank patches, as `evaluate --fast` does")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep SmolVLM's encoded pages here; needs --lora")
    parser.add_argument("--skip-validation", action="store_true", help="compute no validation loss after each epoch")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in --out, if any")
    args = parser.parse_args(argv)
    if args.epochs is not None and args.epochs < 1:
        parser.error("--epochs must be at least 1")
    if args.cache and not args.lora:
        parser.error("--cache needs --lora, without which the encoder is trained too")
    return args


def main(argv=None):
    args = parse(argv)
    exports = list(map(load_dataset, args.exports))
    validation = None if args.skip_validation else exports[0].get("validation")
    on_gpu = torch.cuda.is_available()
    config = SFTConfig(
        output_dir=args.out,
        max_steps=-1 if args.epochs else args.steps,
        num_train_epochs=args.epochs or 1,
        per_device_train_batch_size=args.batch_size,
        learning_rate=args.learning_rate or (5e-4 if args.lora else 2e-5),
        warmup_steps=0.05,
        max_length=None,  # the default cuts image tokens
        bf16=on_gpu and torch.cuda.is_bf16_supported(),
        gradient_checkpointing=on_gpu and not args.prune,  # it saves memory at the cost of time, which a CPU lacks more
        eval_strategy="epoch" if validation else "no",
        logging_steps=10,
        save_steps=25,
        save_total_limit=2,
        report_to="none",
    )
    model = AutoModelForImageTextToText.from_pretrained(args.model, dtype=args.dtype)
    if args.lora and not any(re.fullmatch(args.layers, name) for name, _ in model.named_modules()):
        sys.exit(f"--layers matches the whole name of no layer of {args.model}. Try a pattern such as '.*_proj'.")
    if args.cache:
        cache_encoder(model, args.cache)
    torch.manual_seed(config.seed)  # the adapter is made before the trainer sets its seed
    adapter = LoraConfig(r=args.lora, lora_alpha=2 * args.lora, target_modules=args.layers) if args.lora else None
    size = {"size": {"longest_edge": args.longest_edge}} if args.longest_edge else {}
    trainer = (PruningTrainer if args.prune else ReplyTrainer)(
        model,
        config,
        train_dataset=concatenate_datasets([export["train"] for export in exports]),
        eval_dataset=validation,
        processing_class=AutoProcessor.from_pretrained(args.model, **size),
        peft_config=adapter,
    )
    trainer.train(resume_from_checkpoint=last_checkpoint(args.out) if args.resume else None)
    trainer.save_model()
    trainer.save_state()
    return trainer


if __name__ == "__main__":
    main()

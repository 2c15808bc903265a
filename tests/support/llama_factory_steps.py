"""Run LLaMA-Factory on the YAML file that is named, in its own environment, and print what each loss was taken on."""

import json

from llamafactory.train.sft.trainer import CustomSeq2SeqTrainer
from llamafactory.train.tuner import run_exp

compute_loss = CustomSeq2SeqTrainer.compute_loss


def recording(self, model, inputs, *args, **keywords):
    labels = inputs["labels"]
    batch = {"training": model.training, "learnt": self.processing_class.decode(labels[labels != -100])}
    batch["grids"] = inputs["image_grid_thw"][:, 1:].tolist()
    batch["image_tokens"] = int((inputs["input_ids"] == model.config.image_token_id).sum())
    print("\nBATCH", json.dumps(batch), flush=True)
    return compute_loss(self, model, inputs, *args, **keywords)


if __name__ == "__main__":
    CustomSeq2SeqTrainer.compute_loss = recording
    run_exp()

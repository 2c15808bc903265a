"""One task drawn in many styles: what each costs a model, and what each loses."""

title: SFT, DPO and GRPO on four digits

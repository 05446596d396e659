title: Character-level GPT
tags: [language model, overfitting]

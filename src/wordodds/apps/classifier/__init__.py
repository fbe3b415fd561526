"""`TextClassifier` and its four commands. Start with model.py."""

"""The classifier's commands: from a user's files to `TextClassifier`, and back."""

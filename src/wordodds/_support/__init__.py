"""What any program needs: messages, safe writing, and the checks of texts and labels."""

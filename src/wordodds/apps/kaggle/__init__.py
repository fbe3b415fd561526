"""Getting the data from Kaggle, and building the notebooks to upload."""

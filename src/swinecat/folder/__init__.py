"""The model folder: `model.json`, its versions and their migrations."""

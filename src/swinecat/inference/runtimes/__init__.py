"""What runs a network on one image: OpenVINO on a CPU, or PyTorch on a GPU."""

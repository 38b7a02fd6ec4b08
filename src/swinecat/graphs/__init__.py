"""From a network to ONNX and int8, and back."""

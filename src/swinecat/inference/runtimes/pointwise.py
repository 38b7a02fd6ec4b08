"""A graph's int8 linear layers, put as 1 x 1 convolutions.

Without VNNI, OpenVINO has a quick int8 kernel for a convolution and none for a matrix product. The
sums are the same, in under half the time.
"""

from typing import Any

import numpy as np

from swinecat.inference.runtimes.library import openvino, operators

_DEQUANTISING = ("Multiply", "Subtract", "Convert")
# What rounds the input, the weight's three nodes, and what adds the bias.
_INT8_LAYER = ["FakeQuantize", "Multiply", "Convert", "Constant", "Add"]


def lacks_quick_kernels(compiled: Any) -> bool:
    layers = (layer.get_rt_info() for layer in compiled.get_runtime_model().get_ops())
    return any(
        (facts["layerType"].astype(str), facts["primitiveType"].astype(str))
        == ("FullyConnected", "jit_gemm_I8")
        for facts in layers
    )


def make_pointwise(model: openvino.Model) -> None:
    """Change each layer that has the shape in which `Int8Linear` exports one, and no other."""
    for product in model.get_ordered_ops():
        if product.get_type_name() != "MatMul":
            continue
        inputs, weights = (_chain(_source(product, port)) for port in (0, 1))
        users = [user.get_node() for user in product.output(0).get_target_inputs()]
        if [node.get_type_name() for node in (inputs[-1], *weights, *users)] == _INT8_LAYER:
            _replace(inputs, weights, *users)
    model.validate_nodes_and_infer_types()


def _replace(inputs: list[Any], weights: list[Any], biased: Any) -> None:
    codes, rounding = weights[-1].get_data(), inputs[-1]
    column = operators.reshape(rounding.input_value(0), [1, -1, 1, len(codes)], False)
    rounding.input(0).replace_source_output(operators.transpose(column, [0, 3, 1, 2]).output(0))
    for node in reversed(inputs):
        node.validate_and_infer_types()
    stored = operators.constant(np.ascontiguousarray(codes.T[..., None, None]))
    steps = operators.reshape(weights[0].input_value(1), [-1, 1, 1, 1], False)
    kernel = operators.multiply(operators.convert(stored, "f32"), steps)
    sums = operators.convolution(inputs[0], kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    result = operators.add(sums, operators.reshape(biased.input_value(1), [1, -1, 1, 1], False))
    shape = list(biased.get_output_shape(0))
    tokens = operators.reshape(operators.transpose(result, [0, 2, 3, 1]), shape, False)
    for user in biased.output(0).get_target_inputs():
        user.replace_source_output(tokens.output(0))


def _source(node: Any, port: int = 0) -> Any:
    return node.input_value(port).get_node()


def _chain(node: Any) -> list[Any]:
    """The node, and those before it back to what is dequantised."""
    return [node, *_chain(_source(node))] if node.get_type_name() in _DEQUANTISING else [node]

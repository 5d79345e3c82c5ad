"""Recipes for layers: linear, pooling, recurrent and detecting."""

from collections.abc import Callable
from dataclasses import replace

from flatbuffers import flexbuffers
from operator_maker import ALL, FLOAT, INT8, INT16, INT32, SIGNED, Maker, like, recipe
from operator_models import Operator, Tensor, constant


@recipe("CONV_2D DEPTHWISE_CONV_2D", ALL)
def convolution(m: Maker, kind: str) -> Operator:
    channels, factor, kernel = m.size(1, 20), m.size(1, 3), (m.size(1, 3), m.size(1, 3))
    options = m.window("dilationHFactor", "dilationWFactor")
    if kind == "CONV_2D":
        groups, outputs = m.size(1, 2), 2 * m.size(1, 20)
        data = m.signal((m.size(1, 2), 9, 11, channels * groups))
        weights = m.weights((outputs, *kernel, channels), 0)
    else:
        data, outputs = m.signal((2, 9, 11, channels)), channels * factor
        weights, options["depthMultiplier"] = m.weights((1, *kernel, outputs), 3), factor
    inputs = [data, weights, m.bias(data, weights, outputs, kind == "CONV_2D")]
    return Operator(kind, inputs, [m.signal(reach=12)], "Conv2D" if kind == "CONV_2D" else "DepthwiseConv2D", options)


@recipe("TRANSPOSE_CONV", ALL)
def transposed_convolution(m: Maker, kind: str) -> Operator:
    options, data = m.window(), m.signal((2, *m.shape(3)))
    weights = m.weights((m.size(1, 20), m.size(3, 4), m.size(3, 4), data.shape[3]), 0)
    sizes = [
        data.shape[axis] * stride + options["padding"] * (weights.shape[axis] - stride)
        for axis, stride in ((1, options["strideH"]), (2, options["strideW"]))
    ]
    inputs = [constant([2, *sizes, weights.shape[0]]), weights, data, m.bias(data, weights, weights.shape[0])]
    return Operator(kind, inputs, [m.signal(reach=12)], "TransposeConv", options)


@recipe("CONV_3D", (FLOAT,))
def convolution_3d(m: Maker, kind: str) -> Operator:
    data, weights = m.signal((2, 5, 6, 7, 3)), m.weights((2, 3, 2, 3, 5))
    return Operator(kind, [data, weights, m.bias(data, weights, 5)], [m.signal()], "Conv3D", m.window("strideD"))


@recipe("FULLY_CONNECTED", ALL)
def fully_connected(m: Maker, kind: str) -> Operator:
    data = m.signal((*m.shape(2), m.size(1, 40)))
    weights = m.weights((m.size(20, 200), data.shape[2]), 0)
    inputs = [data, weights, m.bias(data, weights, weights.shape[0], True) if m.flag() else None]
    options = {"keepNumDims": m.flag(), "fusedActivationFunction": m.size(0, 1)}
    return Operator(kind, inputs, [m.signal(reach=12)], "FullyConnected", options)


@recipe("BATCH_MATMUL", SIGNED)
def matrix_product(m: Maker, kind: str) -> Operator:
    rows, inner, columns = (m.size(5, 30) for _ in range(3))
    options = {"adjX": m.flag(), "adjY": m.flag()}
    left = m.signal((2, 1, *((inner, rows) if options["adjX"] else (rows, inner))), 2)
    right = m.signal((3, *((columns, inner) if options["adjY"] else (inner, columns))), 2)
    return Operator(kind, [left, right], [m.signal(reach=20)], "BatchMatMul", options)


@recipe("AVERAGE_POOL_2D MAX_POOL_2D", ALL)
@recipe("L2_POOL_2D", (FLOAT,))
def pool(m: Maker, kind: str) -> Operator:
    data = m.signal(m.shape(4, 3))
    return Operator(kind, [data], [like(data)], "Pool2D", m.window("filterHeight", "filterWidth"))


@recipe("UNIDIRECTIONAL_SEQUENCE_LSTM LSTM", (FLOAT, INT8))
def lstm(m: Maker, kind: str) -> Operator:
    is_integer, time_major, cells = m.dtype == INT8, m.flag(), 16
    couples, peeps, normalizes, projects = (m.flag() for _ in range(4))
    # With fewer outputs than cells, LiteRT's integer kernel applies only some of the peepholes.
    outputs = 8 if projects and not (peeps and is_integer) else cells
    data = m.signal((3, 7) if kind == "LSTM" else (6, 3, 7) if time_major else (3, 6, 7), 1)

    def vector(dtype: str, count: int = cells) -> Tensor:
        return m.filled(Tensor(dtype, (count,), 2**-15) if is_integer else Tensor(FLOAT, (count,)), 20000)

    def gates(make: Callable[[], Tensor], count: int = 4, present: bool = True) -> list[Tensor | None]:
        return [make() if present and (gate or not couples) else None for gate in range(count)]

    state = replace(m.signal((3, outputs), 1), is_variable=True)
    cell = Tensor(INT16 if is_integer else FLOAT, (3, cells), 2.0**-11 if is_integer else None, is_variable=True)
    inputs = [data, *gates(lambda: m.weights((cells, 7))), *gates(lambda: m.weights((cells, outputs)))]
    inputs += gates(lambda: vector(INT16), 3, peeps) + gates(lambda: vector(INT32))
    inputs += [m.weights((outputs, cells)), vector(INT32, outputs)] if projects else [None, None]
    inputs += [state, cell, *gates(lambda: vector(INT16), 4, normalizes)]
    inner = [*(m.signal((0,), 8, INT16) for _ in range(4)), m.signal((0,), 1)] if is_integer else []
    options = {"fusedActivationFunction": 4, "cellClip": m.size(0, 2), "timeMajor": time_major}
    options_type = "LSTM" if kind == "LSTM" else "UnidirectionalSequenceLSTM"
    return Operator(kind, inputs, [replace(like(state), is_variable=False)], options_type, options, inner)


@recipe("UNIDIRECTIONAL_SEQUENCE_RNN", (FLOAT,))
def rnn(m: Maker, kind: str) -> Operator:
    inputs = [m.signal((4, 4, 7)), m.weights((5, 7)), m.weights((5, 5)), m.weights((5,))]
    inputs.append(Tensor(FLOAT, (4, 5), is_variable=True))
    options = {"timeMajor": m.flag(), "fusedActivationFunction": m.size(0, 4)}
    return Operator(kind, inputs, [m.signal()], "SequenceRNN", options)


@recipe("SVDF", (FLOAT, INT8))
def svdf(m: Maker, kind: str) -> Operator:
    wide = FLOAT if m.dtype == FLOAT else INT16
    state, times = replace(m.signal((2, 60), 8, wide), is_variable=True), m.filled(m.signal((12, 5), 1, wide), 9000)
    inputs = [m.signal((2, 7)), m.weights((12, 7)), times, m.bias(state, times, 6), state]
    return Operator(kind, inputs, [m.signal(reach=1)], "SVDF", {"rank": 2, "fusedActivationFunction": 1})


@recipe("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", (FLOAT,))
def suppression(m: Maker, kind: str) -> Operator:
    inputs = [m.signal((40, 4)), m.signal((40,)), constant(20), constant(0.3, FLOAT), constant(0, FLOAT)]
    if kind.endswith("4"):
        return Operator(kind, inputs, [Tensor(INT32), Tensor(INT32)])
    return Operator(kind, [*inputs, constant(0, FLOAT)], [Tensor(INT32), Tensor(FLOAT), Tensor(INT32)])


@recipe("TFLite_Detection_PostProcess", (FLOAT,))
def detection(m: Maker, kind: str) -> Operator:
    options = {"max_detections": 6, "max_classes_per_detection": 1, "num_classes": 4, "use_regular_nms": m.flag()}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.3}
    options |= {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    inputs = [m.signal((1, 90, 4)), m.signal((1, 90, 5)), constant(m.random.uniform(0.1, 0.9, (90, 4)), FLOAT)]
    return Operator(kind, inputs, [Tensor(FLOAT)] * 4, custom_options=bytes(flexbuffers.Dumps(options)))

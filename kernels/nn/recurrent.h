/* LSTM, for the operators that are built on it. */
#pragma once

#include "core/eval/op.h"

/* ONNX's LSTM, but each step multiplies its hidden state as DynamicQuantizeLinear rounds it. It is not registered. */
extern const PlOp pl_lstm_quantizing_state;

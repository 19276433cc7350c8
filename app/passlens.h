/* libpasslens, for the project's own programs and tests. The installed passlens.h is written by include/join.py. */
#pragma once

#include "core/compare/diff.h"
#include "core/compare/extract.h"
#include "core/compare/verify.h"
#include "core/diagram/draw.h"
#include "core/diagram/export.h"
#include "core/diagram/layout.h"
#include "core/eval/cost.h"
#include "core/eval/executor.h"
#include "core/eval/infer.h"
#include "core/eval/obstacles.h"
#include "core/eval/validity.h"
#include "core/formats/file.h"
#include "core/formats/notation.h"
#include "core/formats/properties.h"
#include "core/graph/amount.h"
#include "core/graph/check.h"
#include "core/graph/copy.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/profile/tints.h"
#include "core/report/census.h"
#include "core/report/report.h"
#include "core/rewrite/edit.h"
#include "core/rewrite/explain.h"
#include "core/rewrite/manual.h"
#include "core/rewrite/match.h"
#include "core/rewrite/plugin.h"
#include "core/rewrite/rule-function.h"
#include "core/rewrite/rules.h"

/* Registers the built-in operators and passes. Call it first; later calls do nothing. */
PL_API void pl_init (void);
/* The operators alone, which are all that reading a model needs. */
void pl_init_operators (void);

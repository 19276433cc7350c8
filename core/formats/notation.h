/* The short notation: graphs as text, for .graph files, edits, the examples of passes and the cases of tests.
 *
 *   version 1                                 of the notation; 1 unless given
 *   opset 13                                  17 unless given; it comes before the nodes
 *   x = Input f32[batch,3]                    # starts a comment
 *   w = Const f32[3] {1, 2.5, -inf}           one element fills the tensor; without braces, seeded values in [0.5, 1.5)
 *   a, b = Split(x, {1, 2}) axis=1            the node is named after its first output
 *   c = Clip(a, _, 6.0) keep                  _ is omitted; 6.0 is an f32[], 6 an i64[], {1, 2} an i64[2], all Const
 *   "any name" = Mul(c, f16[1]{2})            a Const of any type
 *   e = example.Op(c) f32[2] after(a) s="x"   a domain, a declared type, control edges, a string
 *   f = If(p) then_branch=<t = Neg(x); Output(t)> else_branch=<Output(x)>
 *   local.F = <p = Input; Output(p)>          a local function
 *   y = Output(f)                             without "y =", an Output is named after its value
 *
 * A new line or a semicolon ends a statement. Attributes are 1, 1.0, "text", [1, 2], [1.0, 2.0], ["a", "b"], a tensor
 * or a body. docs/notation.md has the whole of it. */
#pragma once

#include "core/graph/model.h"

#define PL_NOTATION_SUFFIX ".graph"
#define PL_NOTATION_VERSION 1
#define PL_MAX_NOTATION_BYTES (16 << 20)

/* A stretch of one line. Lines and columns count from 1, columns and the length in characters. */
typedef struct {
  guint line, column, length;
} PlTextSpan;

/* Reads a user's graph. Operators and attributes are held against their definitions, which also give the attributes
 * their kinds. An error starts with "line L, column C: ", and `fault` is then that place, or all zero if it has none.
 * `lines` gets, as a guint by node id, the line of each node. Both may be NULL. */
PlModel *pl_notation_read (const char *text, PlTextSpan *fault, GArray *lines, GError **error);

/* Reads an example of a pass, rule or lesson, which may be wrong on purpose. No definition is consulted: an attribute
 * is of the kind that its spelling suggests, and elements are converted as C converts them. */
PL_API PlModel *pl_notation_parse (const char *text, GError **error);

/* The bytes of a file, in UTF-8 or marked UTF-16, as UTF-8 with plain line ends and no byte-order mark. Free it. */
char *pl_notation_decode (gconstpointer bytes, gsize size, GError **error);

/* Text that pl_notation_read () reads as the same graph with the same weights. What the notation cannot say is an error
 * that names it; only metadata, and the declared types of what known operators give, are left out. Free it. */
char *pl_notation_print (const PlModel *model, GError **error);

/* Pieces of the notation, as edits use them. None changes a model, and errors name the word and the cause. */

typedef struct {
  /* Its inputs are values of the graph, or literals. Its outputs are new values that have only their names. */
  PlNode draft;

  /*< private >*/
  PlModel *store;
} PlStatement;

/* One statement without bodies, which may read the values that `graph` sees. */
PlStatement *pl_notation_read_statement (const PlGraph *graph, const char *text, GError **error);
/* One or more NAME=VALUE for `node`, as the attributes of a draft that has nothing else. */
PlStatement *pl_notation_read_attrs (const PlNode *node, const char *text, GError **error);
/* The tensor of an input of the draft that was written as a literal, and so is not in the graph; else NULL. */
const PlTensor *pl_statement_literal (const PlStatement *statement, guint index);
void pl_statement_free (PlStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlStatement, pl_statement_free)

/* The name at `*text`, which is quoted or else ends at a space, a comma or =. Moves past it and any spaces. Free it. */
char *pl_notation_read_name (const char **text, GError **error);
gboolean pl_notation_read_type (const char *text, PlType *type, GError **error);
/* f32[2]{1, 2}, {1, 2} or 1. The last two take the element type of `like`, which may be NULL. They take its shape too
 * if the list has as many elements; a lone number fills it. Unref it. */
PlTensor *pl_notation_read_tensor (const char *text, const PlType *like, GError **error);

/* Each appends what the readers above read back. The last two fail for what the notation cannot say. */
void pl_notation_print_name (const char *name, GString *text);
void pl_notation_print_type (const PlType *type, GString *text);
gboolean pl_notation_print_tensor (const PlTensor *tensor, GString *text, GError **error);
/* What follows the =. */
gboolean pl_notation_print_attr (const PlAttr *attr, GString *text, GError **error);

/* Protocol Buffers from text, so that tests can build what no exporter would, without the code under test.
 *
 *   1:8   a varint        2:1.5   a float        3'a\x00'   bytes        7{...}   a message */
#pragma once

#include "tests/support/support.h"

/* Pieces of a Graph: an f32[1] input x and output y, and a node of one input. */
#define F32_1 "2{1{1:1 2{1{1:1}}}}"
#define X_AND_Y " 11{1'x' " F32_1 "} 12{1'y' " F32_1 "} "
#define NODE(op, input, output) " 1{1'" input "' 2'" output "' 4'" op "'} "
#define MODEL(ir_version, graph) "1:" #ir_version " 8{1'' 2:17} 7{2'g' " graph "}"

/* It lasts until the test ends. */
GBytes *proto (const char *text);
/* A scratch file with that message. */
const char *proto_file (const char *name, const char *text);

GBytes *file_bytes (const char *path);
/* Whether the file holds these fields, just as they are encoded here. */
gboolean file_holds (const char *path, const char *text);

/* These expect success. */
PlModel *read_model (const char *path);
const char *write_model (const PlModel *model, const char *name);
/* Reads the file and writes it under that name in the scratch folder. */
const char *convert (const char *path, const char *name);

/* Reading fails as bad input, with a message that names the file and holds `cause`. */
void assert_refused (const char *path, const char *cause);
void assert_same_files (const char *a, const char *b);

/* .npy and .pb files. */
#include "tests/core/formats/proto.h"

#include <string.h>

static const char *
npy_file (int version, const char *header, const char *content, gsize size)
{
  g_autoptr (GString) bytes = g_string_new ("\x93NUMPY");
  const char start[] = { (char) version, 0, (char) strlen (header), 0, 0, 0 }, *path = test_scratch ("t.npy");
  g_string_append_len (bytes, start, version == 1 ? 4 : 6);
  g_string_append_len (g_string_append (bytes, header), content, size);
  g_assert_true (pl_file_write (path, bytes->str, bytes->len, NULL));
  return path;
}

static void
assert_holds (const char *path, const char *notation)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTensor) tensor = pl_tensor_read (path, &error), expected = test_tensor (notation);
  g_assert_no_error (error);
  g_assert_true (pl_tensor_equal (tensor, expected));
}

static void
test_round_trip (void)
{
  static const char *const tensors[] = { "f16[2]{1, -2}", "f32[2,3]", "f64[]{0.1}",  "bool[3]{1, 0, 1}",
                                         "u64[1]{7}",     "i8[0,2]",  "f32[100,100]" };
  for (guint i = 0; i < 2 * G_N_ELEMENTS (tensors); i++) {
    g_autoptr (PlTensor) tensor = test_tensor (tensors[i / 2]);
    const char *path = test_scratch (i % 2 ? "t.NPY" : "t.pb");
    g_assert_true (pl_tensor_write (tensor, "name", path, NULL));
    assert_holds (path, tensors[i / 2]);
    g_assert_true (i % 2 ? (g_bytes_get_size (file_bytes (path)) - tensor->size) % 64 == 0
                         : file_holds (path, "8'name'"));
  }
}

static void
test_layouts (void)
{
  assert_holds (npy_file (1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "\1\4\2\5\3\6", 6),
                "u8[2,3]{1, 2, 3, 4, 5, 6}");
  assert_holds (npy_file (2, "{'shape': (2L,), 'fortran_order': False, 'descr': '>i2'}", "\1\2\xff\xfe", 4),
                "i16[2]{258, -2}");
  assert_holds (npy_file (3, "{\"descr\":\">f4\",\"fortran_order\":True,\"shape\":()}", "\x3f\xc0\0\0", 4),
                "f32[]{1.5}");
}

static void
assert_unreadable (const char *path, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_assert_null (pl_tensor_read (path, &error));
  g_assert_true (g_str_has_prefix (error->message, path));
  assert_contains (error->message, cause);
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "its dtype is |O" },
    { "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,)}", "a record" },
    { "{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", "it has 4 bytes, but f32[2] needs 8" },
    { "{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "header is damaged" },
    { "{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999999999999,)}", "limit of 16 GiB" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_unreadable (npy_file (1, cases[i][0], "abcd", 4), cases[i][1]);
  assert_unreadable (npy_file (4, "{}", "", 0), "version");
  assert_unreadable (test_file ("t.npz", "PK\x03\x04"), "ZIP archive");
  assert_unreadable (test_file ("t.csv", "1,2"), "neither");
  assert_unreadable (proto_file ("t.pb", "1:2 2:1"), "it has 0 bytes");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/tensors/round-trip", test_round_trip);
  g_test_add_func ("/tensors/layouts", test_layouts);
  g_test_add_func ("/tensors/refusals", test_refusals);
  return g_test_run ();
}

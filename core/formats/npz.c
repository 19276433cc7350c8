#include "core/formats/npz-private.h"

#include "core/formats/npy-private.h"
#include "core/formats/source-private.h"

#include <string.h>
#include <unzip.h>

enum { MOST_MEMBERS = 100000, CHUNK = 16 << 20, ENCRYPTED = 1 };

struct PlNpz {
  char *path;
  unzFile zip;
  GPtrArray *names;
  GArray *places; /* of unz64_file_pos, one per name */
};

void
pl_npz_free (PlNpz *npz)
{
  g_clear_pointer (&npz->zip, unzClose);
  g_ptr_array_unref (npz->names);
  g_array_unref (npz->places);
  g_free (npz->path);
  g_free (npz);
}

static gboolean
list_arrays (PlNpz *npz, GError **error)
{
  g_autofree char *name = g_malloc (G_MAXUINT16 + 1);
  int status = npz->zip != NULL ? unzGoToFirstFile (npz->zip) : UNZ_BADZIPFILE;

  for (guint count = 0; status == UNZ_OK; count++) {
    unz64_file_pos place;
    if (count == MOST_MEMBERS)
      return pl_fail (error, PL_ERROR_INVALID, "it exceeds the limit of %d arrays", MOST_MEMBERS);
    if (unzGetCurrentFileInfo64 (npz->zip, NULL, name, G_MAXUINT16 + 1, NULL, 0, NULL, 0) != UNZ_OK
        || unzGetFilePos64 (npz->zip, &place) != UNZ_OK)
      break;
    if (pl_path_has_extension (name, ".npy") && !g_str_has_prefix (name, "__MACOSX/")) {
      g_ptr_array_add (npz->names, g_strndup (name, strlen (name) - strlen (".npy")));
      g_array_append_val (npz->places, place);
    }
    status = unzGoToNextFile (npz->zip);
  }
  if (status != UNZ_END_OF_LIST_OF_FILE)
    return pl_fail (error, PL_ERROR_INVALID, "this is not a NumPy .npz file, or it is empty, cut short or damaged");
  return npz->names->len > 0 || pl_fail (error, PL_ERROR_INVALID, "this ZIP archive holds no NumPy array");
}

PlNpz *
pl_npz_open (const char *path, GError **error)
{
  /* minizip does not tell why it cannot open a file. */
  g_autoptr (PlDataFile) file = NULL;
  g_autoptr (GBytes) piped = pl_source_read_small (path, 0, &file, NULL, error);
  g_autoptr (PlNpz) npz = g_new (PlNpz, 1);

  *npz = (PlNpz){ g_strdup (path), g_file_test (path, G_FILE_TEST_IS_REGULAR) ? unzOpen64 (path) : NULL,
                  g_ptr_array_new_with_free_func (g_free), g_array_new (FALSE, FALSE, sizeof (unz64_file_pos)) };
  if ((file != NULL || piped != NULL) && list_arrays (npz, error))
    return g_steal_pointer (&npz);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}

const GPtrArray *
pl_npz_names (const PlNpz *npz)
{
  return npz->names;
}

/* The buffer grows with what comes out, so a size that the archive only claims takes no memory. */
static GBytes *
unpack (unzFile zip, gsize expected, GError **error)
{
  g_autofree char *data = NULL;
  gsize size = 0, room = 0;
  int count = unzOpenCurrentFile (zip) == UNZ_OK ? 1 : -1;

  while (count > 0 && size < expected) {
    if (size == room) {
      room = MIN (expected, 2 * room + CHUNK);
      char *grown = g_try_realloc (data, room);
      if (grown == NULL) {
        pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no memory for it");
        return NULL;
      }
      data = grown;
    }
    count = unzReadCurrentFile (zip, data + size, MIN (room - size, CHUNK));
    size += MAX (count, 0);
  }
  if (unzCloseCurrentFile (zip) == UNZ_OK && size == expected)
    return g_bytes_new_take (g_steal_pointer (&data), size);
  pl_fail (error, PL_ERROR_INVALID, "it is damaged");
  return NULL;
}

static GBytes *
read_member (PlNpz *npz, guint index, GError **error)
{
  unz_file_info64 info;

  if (unzGoToFilePos64 (npz->zip, &g_array_index (npz->places, unz64_file_pos, index)) != UNZ_OK
      || unzGetCurrentFileInfo64 (npz->zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
    pl_fail (error, PL_ERROR_INVALID, "it is damaged");
  else if ((info.flag & ENCRYPTED) || (info.compression_method != 0 && info.compression_method != Z_DEFLATED))
    pl_fail (error, PL_ERROR_INVALID, "it is encrypted, or compressed in a way that NumPy does not use");
  else if (info.uncompressed_size > PL_MAX_TENSOR_BYTES)
    pl_fail (error, PL_ERROR_INVALID, "it exceeds the limit of %d GiB", (int) (PL_MAX_TENSOR_BYTES >> 30));
  else
    return unpack (npz->zip, info.uncompressed_size, error);
  return NULL;
}

PlTensor *
pl_npz_read (PlNpz *npz, guint index, GError **error)
{
  g_autoptr (GBytes) member = read_member (npz, index, error);
  PlTensor *tensor = NULL;

  if (member != NULL && pl_npy_is_likely (pl_slice_of_bytes (member)))
    tensor = pl_npy_read (member, error);
  else if (member != NULL)
    pl_fail (error, PL_ERROR_INVALID, "it is not a NumPy array");
  if (tensor == NULL)
    g_prefix_error (error, "%s: the array %s: ", npz->path, (const char *) npz->names->pdata[index]);
  return tensor;
}

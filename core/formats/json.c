#include "core/formats/json-private.h"

gboolean
pl_json_is_likely (PlSlice bytes)
{
  return bytes.len > 0 && bytes.data[0] == '{';
}

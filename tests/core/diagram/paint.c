/* The painter, through a pen that counts and through cairo. */
#include "core/diagram/painter-private.h"
#include "tests/core/diagram/scenes.h"

#include <cairo.h>

typedef struct {
  PlPen pen;
  guint n_shapes, n_dashed;
  GString *words;
} Recorder;

static void
skip_point (PlPen *pen, PlPoint to)
{
}

static void
skip_curve (PlPen *pen, const PlPoint points[3])
{
}

static void
record_shape (PlPen *pen, PlInk ink)
{
  ((Recorder *) pen)->n_shapes++;
  ((Recorder *) pen)->n_dashed += ink.dash > 0;
}

static void
record_rect (PlPen *pen, PlRect rect, double radius, PlInk ink)
{
  record_shape (pen, ink);
}

static void
record_text (PlPen *pen, const PlLettering *lettering)
{
  g_string_append_printf (((Recorder *) pen)->words, "|%s|", lettering->text);
}

static Recorder
record (const PlScene *scene, PlPaint paint, GString *words)
{
  Recorder recorder = { { skip_point, skip_point, skip_curve, record_shape, record_rect, record_text },
                        .words = g_string_truncate (words, 0) };
  PlPainter painter = pl_painter (scene, &paint);
  PlDrawing drawing = pl_painter_drawing (&painter);

  drawing.draw (&recorder.pen, drawing.data);
  return recorder;
}

static void
test_detail (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "none");
  g_autoptr (PlScene) scene = test_model_scene (pl_session_model (session), NULL);
  g_autoptr (GString) words = g_string_new (NULL);
  PlRect top = { 0, 0, scene->width, 500 };

  g_assert_cmpuint (record (scene, (PlPaint){ .viewport = top }, words).n_shapes, <, 200);
  assert_contains (words->str, "|input_ids||i64[batch×sequence]|");
  g_assert_null (strstr (words->str, "Softmax"));
  record (scene, (PlPaint){ .viewport = top, .zoom = 0.4 }, words);
  assert_contains (words->str, "|input_ids|");
  g_assert_null (strstr (words->str, "i64"));
  record (scene, (PlPaint){ .zoom = 0.02 }, words);
  assert_contains (words->str, "layer.11|");
  g_assert_cmpuint (record (scene, (PlPaint){ .zoom = 100 / scene->height, .minimap = TRUE }, words).n_shapes, <, 400);
  g_assert_cmpstr (words->str, ==, "");
}

static void
test_signs (void)
{
  g_autoptr (PlSession) session = test_timeline (
      test_model ("x = Input f32[2]; i = Identity(x); r = Relu(i) keep; y = Output(r)"), "remove-no-ops");
  g_autoptr (PlScene) scene = test_diff_scene (session, NULL);
  g_autoptr (GString) words = g_string_new (NULL);
  PlMark marks[] = { { test_box (scene, "r"), PL_MARK_BLAMED }, { NULL, PL_MARK_SELECTED } };

  /* The removed box, and its edges. */
  g_assert_cmpuint (record (scene, (PlPaint){ PL_SIDE_BEFORE }, words).n_dashed, ==, 2);
  assert_contains (words->str, "|Identity|");
  g_assert_cmpuint (record (scene, (PlPaint){ PL_SIDE_AFTER, .marks = marks, .n_marks = 2 }, words).n_dashed, ==, 0);
  g_assert_null (strstr (words->str, "Identity"));
  assert_contains (words->str, "|at fault|");
  assert_contains (words->str, "|kept|");
}

static void
test_animation (void)
{
  g_autoptr (PlSession) session =
      test_timeline (test_model ("x = Input f32[2]; i = Identity(x); r = Relu(i); y = Output(r)"), "remove-no-ops");
  g_autoptr (PlScene) old = test_model_scene (pl_session_model (session), NULL);
  pl_session_seek (session, 1);
  g_autoptr (PlScene) new = test_model_scene (pl_session_model (session), NULL);
  PlPainter forwards = pl_painter (new, &(PlPaint){ .previous = old, .progress = 0.5, .shift = { 0, 10 } });
  PlPainter backwards = pl_painter (old, &(PlPaint){ .previous = new, .progress = 0.25 });
  double opacity;

  g_assert_cmpfloat (pl_painter_place (&forwards, test_box (new, "r"), &opacity).y, ==,
                     (test_box (old, "r")->rect.y + 10 + test_box (new, "r")->rect.y) / 2);
  g_assert_cmpfloat (opacity, ==, 1);
  pl_painter_place (&backwards, test_box (old, "i"), &opacity);
  g_assert_cmpfloat (opacity, ==, 0.25);
}

static guint32
paint_pixel (const PlScene *scene, PlPaint paint, PlPoint point)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, 1, 1);
  cairo_t *cr = cairo_create (surface);

  paint.zoom = 0.25;
  paint.viewport = (PlRect){ point.x, point.y, 4, 4 };
  paint.minimap = TRUE;
  g_assert_true (pl_scene_paint (scene, &paint, cr, NULL));
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_flush (surface);
  guint32 pixel = *(guint32 *) cairo_image_surface_get_data (surface) & 0xFFFFFF;
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
  return pixel;
}

static void
test_cairo (void)
{
  g_autoptr (PlSession) session =
      test_timeline (test_model ("x = Input f32[2]; i = Identity(x); r = Relu(i); y = Output(r)"), "remove-no-ops");
  g_autoptr (PlScene) scene = test_diff_scene (session, NULL);
  PlPoint on_gone = { test_box (scene, "i")->rect.x + 10, test_box (scene, "i")->rect.y + 10 };

  for (gboolean dark = FALSE; dark <= TRUE; dark++) {
    g_assert_cmphex (paint_pixel (scene, (PlPaint){ PL_SIDE_BEFORE, dark }, on_gone), ==,
                     pl_paint_state_colour (PL_STATE_REMOVED, dark));
    g_assert_cmphex (paint_pixel (scene, (PlPaint){ PL_SIDE_AFTER, dark }, on_gone), ==, pl_paint_background (dark));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/paint/detail", test_detail);
  g_test_add_func ("/paint/signs", test_signs);
  g_test_add_func ("/paint/animation", test_animation);
  g_test_add_func ("/paint/cairo", test_cairo);
  return g_test_run ();
}

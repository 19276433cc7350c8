#include "ui/panels/lesson-panel.h"

#include "ui/model/lesson.h"
#include "ui/parts.h"

struct _PlLessonPanel {
  PlPanel parent;
  GtkScrolledWindow *scroller;
  GtkLabel *title, *text, *question, *judgement, *explanation, *position, *false_claim;
  GtkBox *choices;
  GtkButton *reveal, *next;
  GtkWidget *result, *outdated;

  PlJobs *jobs;
  PlLesson *lesson; /* may be NULL */
  guint index;
  gboolean is_revealed;
};

G_DEFINE_FINAL_TYPE (PlLessonPanel, pl_lesson_panel, PL_TYPE_PANEL)

static const PlLessonPage *
page_of (const PlLessonPanel *self)
{
  return &g_array_index (self->lesson->pages, PlLessonPage, self->index);
}

static void
show_text (GtkLabel *label, const char *text)
{
  pl_label_printf (label, "%s", text != NULL ? text : "");
}

static void
update_buttons (PlLessonPanel *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_action_set_enabled (widget, "lesson.back", self->lesson != NULL && self->index > 0);
  gtk_widget_action_set_enabled (widget, "lesson.reveal",
                                 self->lesson != NULL && !self->is_revealed
                                     && pl_document_is_ready (pl_panel_document (self)));
  gtk_widget_action_set_enabled (widget, "lesson.next", self->lesson != NULL);
}

static void
set_revealed (PlLessonPanel *self, gboolean revealed)
{
  self->is_revealed = revealed;
  gtk_widget_set_visible (GTK_WIDGET (self->reveal), !revealed);
  gtk_widget_set_visible (self->result,
                          revealed && (page_of (self)->explanation != NULL || page_of (self)->choices->len > 0));
  gtk_widget_set_sensitive (GTK_WIDGET (self->choices), !revealed);
  (revealed ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self->next), "suggested-action");
  update_buttons (self);
}

static void
list_choices (PlLessonPanel *self, const GPtrArray *choices)
{
  pl_widget_clear (self->choices);
  for (guint i = 0; i < choices->len; i++) {
    GtkWidget *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "child", pl_label_new (choices->pdata[i], ""), "group",
                                      gtk_widget_get_first_child (GTK_WIDGET (self->choices)), NULL);
    gtk_box_append (self->choices, button);
  }
}

/* Each page opens its graph afresh, so whatever the learner has tried cannot spoil it. */
static void
turn_to (PlLessonPanel *self, guint index)
{
  self->index = index;
  const PlLessonPage *page = page_of (self);
  gboolean steps = page->range.from < page->range.to, is_plain = !steps && page->question == NULL;
  const char *paths[] = { page->path, NULL };
  PlOpening opening = {
    page->path != NULL ? paths : NULL,
    self->lesson->title,
    page->notation,
    page->options,
    { page->range.from, page->range.from },
    is_plain ? page->node : NULL,
    is_plain ? page->pass : NULL,
  };

  pl_document_open (pl_panel_document (self), &opening);
  show_text (self->title, self->lesson->title);
  gtk_widget_set_visible (self->outdated, page->false_claim != NULL);
  pl_label_printf (self->false_claim, "A claim of this page fails in this version of Passlens: %s",
                   page->false_claim != NULL ? page->false_claim : "");
  show_text (self->text, page->text);
  show_text (self->question, page->question);
  show_text (self->explanation, page->explanation);
  pl_label_show (self->judgement, NULL);
  list_choices (self, page->choices);
  pl_label_printf (self->position, "%u of %u", index + 1, self->lesson->pages->len);
  gtk_button_set_label (self->reveal, steps ? "Step and See" : "See");
  gtk_button_set_label (self->next, index + 1 < self->lesson->pages->len ? "Next" : "Finish");
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
  set_revealed (self, is_plain);
}

static void
judge (PlLessonPanel *self, const PlLessonPage *page)
{
  guint index = 0;
  GtkWidget *button = gtk_widget_get_first_child (GTK_WIDGET (self->choices));

  for (; button != NULL && !gtk_check_button_get_active (GTK_CHECK_BUTTON (button));
       button = gtk_widget_get_next_sibling (button))
    index++;
  if (index == page->answer)
    pl_label_show (self->judgement, "Right.");
  else
    pl_label_printf (self->judgement, "%s: %s", button != NULL ? "Not quite. The answer" : "The answer",
                     (const char *) page->choices->pdata[page->answer]);
  pl_widget_set_tone (self->judgement, index == page->answer ? "success" : button != NULL ? "warning" : NULL);
}

static void
explain (PlLessonPanel *self)
{
  PlDocument *document = pl_panel_document (self);
  const PlLessonPage *page = page_of (self);

  set_revealed (self, TRUE);
  if (page->choices->len > 0)
    judge (self, page);
  pl_document_mark_pass (document, page->pass);
  if (page->node != NULL)
    pl_document_select_name (document, page->node);
}

static void
on_reveal (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlLessonPanel *self = PL_LESSON_PANEL (widget);

  pl_document_go (pl_panel_document (self), page_of (self)->range, PL_AIM_CHANGE);
  if (!self->is_revealed)
    explain (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->next));
}

static void
on_back (GtkWidget *widget, const char *action, GVariant *parameter)
{
  turn_to (PL_LESSON_PANEL (widget), PL_LESSON_PANEL (widget)->index - 1);
}

static void
on_next (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlLessonPanel *self = PL_LESSON_PANEL (widget);

  if (self->index + 1 < self->lesson->pages->len)
    turn_to (self, self->index + 1);
  else
    gtk_widget_activate_action (widget, "win.welcome", NULL);
}

static void
pl_lesson_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlLessonPanel *self = PL_LESSON_PANEL (panel);

  if (self->lesson == NULL)
    return;
  update_buttons (self);
  /* The learner may do the stepping themselves. */
  PlRange range = page_of (self)->range;
  if ((what & PL_CHANGED_STEP) && !self->is_revealed && pl_document_is_ready (document)
      && document->range.to > range.from && range.from < range.to
      && document->range.to == MIN (range.to, document->timeline->last))
    explain (self);
}

static gboolean
read_lesson (PlJob *job, GError **error)
{
  job->output = pl_lesson_read (job->input, error);
  return job->output != NULL && pl_lesson_check (job->output, &job->progress, error);
}

static void
finish_reading (PlJob *job, gpointer data)
{
  PlLessonPanel *self = data;

  if (job->error != NULL) {
    pl_document_set_problem (pl_panel_document (self), job->error->message);
    return;
  }
  g_clear_pointer (&self->lesson, pl_lesson_free);
  self->lesson = g_steal_pointer (&job->output);
  turn_to (self, 0);
  g_signal_emit_by_name (self, "started");
}

static const PlJobType reading = {
  PL_LANE_FREE, NULL, FALSE, read_lesson, finish_reading, g_free, (GDestroyNotify) pl_lesson_free
};

void
pl_lesson_panel_open (PlLessonPanel *self, const char *path)
{
  pl_jobs_start (self->jobs, &(PlJob){ &reading, .input = g_strdup (path) });
}

void
pl_lesson_panel_close (PlLessonPanel *self)
{
  pl_jobs_drop (self->jobs, &reading);
  g_clear_pointer (&self->lesson, pl_lesson_free);
  update_buttons (self);
}

static void
pl_lesson_panel_dispose (GObject *object)
{
  PlLessonPanel *self = PL_LESSON_PANEL (object);

  g_clear_pointer (&self->jobs, pl_jobs_free);
  g_clear_pointer (&self->lesson, pl_lesson_free);
  G_OBJECT_CLASS (pl_lesson_panel_parent_class)->dispose (object);
}

static void
pl_lesson_panel_class_init (PlLessonPanelClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_lesson_panel_dispose;
  PL_PANEL_CLASS (class)->update = pl_lesson_panel_update;
  g_signal_new ("started", PL_TYPE_LESSON_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "lesson.back", NULL, on_back);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "lesson.reveal", NULL, on_reveal);
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (class), "lesson.next", NULL, on_next);
  pl_widget_class_set_template (class, "lesson-panel");
  pl_widget_class_bind (class, PlLessonPanel, scroller);
  pl_widget_class_bind (class, PlLessonPanel, title);
  pl_widget_class_bind (class, PlLessonPanel, outdated);
  pl_widget_class_bind (class, PlLessonPanel, false_claim);
  pl_widget_class_bind (class, PlLessonPanel, text);
  pl_widget_class_bind (class, PlLessonPanel, question);
  pl_widget_class_bind (class, PlLessonPanel, judgement);
  pl_widget_class_bind (class, PlLessonPanel, explanation);
  pl_widget_class_bind (class, PlLessonPanel, position);
  pl_widget_class_bind (class, PlLessonPanel, choices);
  pl_widget_class_bind (class, PlLessonPanel, reveal);
  pl_widget_class_bind (class, PlLessonPanel, next);
  pl_widget_class_bind (class, PlLessonPanel, result);
}

static void
pl_lesson_panel_init (PlLessonPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->jobs = pl_jobs_new (self, NULL);
  update_buttons (self);
}

#include "ui/panels/lesson-panel.h"

#include "ui/model/lesson.h"
#include "ui/parts.h"

typedef enum { UNANSWERED, WRONG, RIGHT } Answer;

struct _PlLessonPanel {
  PlPanel parent;
  GtkScrolledWindow *scroller;
  GtkLabel *title, *text, *question, *judgement, *explanation, *position, *false_claim, *score, *next_title,
      *next_summary;
  GtkBox *choices;
  GtkButton *reveal, *next;
  GtkWidget *result, *outdated, *ending, *offer, *start_next;

  PlJobs *jobs;
  PlLesson *lesson; /* may be NULL */
  guint index;      /* of the page, or past the last once the lesson is finished */
  Answer *answers;  /* by page: the first that was given */
  gboolean is_revealed;
};

G_DEFINE_FINAL_TYPE (PlLessonPanel, pl_lesson_panel, PL_TYPE_PANEL)

static const PlLessonPage *
page_of (const PlLessonPanel *self)
{
  return &g_array_index (self->lesson->pages, PlLessonPage, self->index);
}

static gboolean
is_at_ending (const PlLessonPanel *self)
{
  return self->index == self->lesson->pages->len;
}

/* How many steps there are, and of which passes, answers most questions: this page's, or the next one's if that goes on
 * with the same steps. */
static void
hide_answers (PlLessonPanel *self)
{
  PlDocument *document = pl_panel_document (self);
  gboolean next_goes_on = self->index + 1 < self->lesson->pages->len && page_of (self)[1].goes_on;
  gboolean has_seen_all = next_goes_on && pl_document_is_ready (document)
                          && MAX (document->range.to, page_of (self)->range.to) >= document->timeline->last;

  pl_document_hide_steps_ahead (document, !self->is_revealed || (next_goes_on && !has_seen_all));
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
                          revealed && !is_at_ending (self)
                              && (page_of (self)->explanation != NULL || page_of (self)->choices->len > 0));
  gtk_widget_set_sensitive (GTK_WIDGET (self->choices), !revealed);
  (revealed && !is_at_ending (self) ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self->next),
                                                                                               "suggested-action");
  update_buttons (self);
  hide_answers (self);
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
  gtk_widget_set_visible (self->ending, FALSE);
  gtk_widget_set_visible (self->outdated, page->false_claim != NULL);
  pl_label_printf (self->false_claim, "A claim of this page fails in this version of Passlens: %s",
                   page->false_claim != NULL ? page->false_claim : "");
  show_text (self->text, page->text);
  show_text (self->question, page->question);
  show_text (self->explanation, page->explanation);
  pl_label_show (self->judgement, NULL);
  list_choices (self, page->choices);
  pl_label_printf (self->position, "%u of %u", index + 1, self->lesson->pages->len);
  gtk_button_set_label (self->reveal, page->question != NULL ? "Show the Answer" : "Run It");
  gtk_button_set_label (self->next, index + 1 < self->lesson->pages->len ? "Next" : "Finish");
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
  set_revealed (self, is_plain);
}

static void
show_score (PlLessonPanel *self)
{
  guint n_right = 0, n_answered = 0;

  for (guint i = 0; i < self->lesson->pages->len; i++) {
    n_right += self->answers[i] == RIGHT;
    n_answered += self->answers[i] != UNANSWERED;
  }
  pl_label_printf (self->score, "You predicted %u of %u correctly.", n_right, n_answered);
  gtk_widget_set_visible (GTK_WIDGET (self->score), n_answered > 0);
}

static void
finish (PlLessonPanel *self)
{
  const PlLesson *next = self->lesson->next;
  g_autoptr (GError) error = NULL;

  self->index = self->lesson->pages->len;
  if (!pl_lesson_mark_finished (self->lesson, &error)) {
    g_prefix_error (&error, "Passlens cannot remember that this lesson is finished: ");
    pl_document_set_problem (pl_panel_document (self), error->message);
  }
  show_text (self->text, NULL);
  show_text (self->question, NULL);
  show_text (self->position, NULL);
  pl_widget_clear (self->choices);
  show_score (self);
  gtk_widget_set_visible (self->outdated, FALSE);
  gtk_widget_set_visible (self->ending, TRUE);
  gtk_widget_set_visible (self->offer, next != NULL);
  gtk_button_set_label (self->next, "All Lessons");
  set_revealed (self, TRUE);
  if (next != NULL) {
    show_text (self->next_title, next->title);
    show_text (self->next_summary, next->summary);
    pl_widget_set_action (self->start_next, "win.open-paths",
                          g_variant_new_bytestring_array ((const char *const *) &next->path, 1));
    gtk_widget_grab_focus (self->start_next);
  }
}

static void
judge (PlLessonPanel *self, const PlLessonPage *page)
{
  guint index = 0;
  GtkWidget *button = gtk_widget_get_first_child (GTK_WIDGET (self->choices));

  for (; button != NULL && !gtk_check_button_get_active (GTK_CHECK_BUTTON (button));
       button = gtk_widget_get_next_sibling (button))
    index++;
  if (button != NULL && self->answers[self->index] == UNANSWERED)
    self->answers[self->index] = index == page->answer ? RIGHT : WRONG;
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
  else if (!is_at_ending (self))
    finish (self);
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
  if (!(what & PL_CHANGED_STEP) || !pl_document_is_ready (document) || is_at_ending (self))
    return;
  /* The learner may do the stepping themselves. */
  PlRange range = page_of (self)->range;
  if (!self->is_revealed && document->range.to > range.from
      && document->range.to >= MIN (range.to, document->timeline->last))
    explain (self);
  hide_answers (self);
}

static gboolean
read_lesson (PlJob *job, GError **error)
{
  job->output = pl_lesson_read (job->input, error);
  if (job->output == NULL)
    return FALSE;
  pl_lesson_read_next (job->output);
  return pl_lesson_check (job->output, &job->progress, error);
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
  g_free (self->answers);
  self->answers = g_new0 (Answer, self->lesson->pages->len);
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
  pl_document_hide_steps_ahead (pl_panel_document (self), FALSE);
}

static void
pl_lesson_panel_dispose (GObject *object)
{
  PlLessonPanel *self = PL_LESSON_PANEL (object);

  g_clear_pointer (&self->jobs, pl_jobs_free);
  g_clear_pointer (&self->answers, g_free);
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
  pl_widget_class_bind (class, PlLessonPanel, ending);
  pl_widget_class_bind (class, PlLessonPanel, score);
  pl_widget_class_bind (class, PlLessonPanel, offer);
  pl_widget_class_bind (class, PlLessonPanel, next_title);
  pl_widget_class_bind (class, PlLessonPanel, next_summary);
  pl_widget_class_bind (class, PlLessonPanel, start_next);
}

static void
pl_lesson_panel_init (PlLessonPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->jobs = pl_jobs_new (self, NULL);
  update_buttons (self);
}

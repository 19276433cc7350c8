/* A lesson beside the live graph: the learner predicts, steps and sees. It emits "started" once one has been read, and
 * has the actions lesson.back, lesson.reveal and lesson.next. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_LESSON_PANEL (pl_lesson_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlLessonPanel, pl_lesson_panel, PL, LESSON_PANEL, PlPanel)

/* Reads the lesson and checks its claims in the background; a fault becomes the problem of the document. */
void pl_lesson_panel_open (PlLessonPanel *self, const char *path);
void pl_lesson_panel_close (PlLessonPanel *self);

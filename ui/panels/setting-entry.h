/* A field for a setting of the document. Unless the user is typing in it, it shows the value that is in force.
 *
 * Enter, or leaving the field in any way, emits "entered" with the stripped text if that is new, and Escape drops it.
 * Both keys then hand the keyboard back to the graph. */
#pragma once

#include <adwaita.h>

#define PL_TYPE_SETTING_ENTRY (pl_setting_entry_get_type ())
G_DECLARE_FINAL_TYPE (PlSettingEntry, pl_setting_entry, PL, SETTING_ENTRY, GtkEntry)

/* A handler of "entered" that accepts the text must see to it that this is called. */
void pl_setting_entry_set_value (PlSettingEntry *self, const char *value);

#pragma once

/* Marks a function that libpasslens exports, for programs and plug-ins. */
#define PL_API __attribute__ ((visibility ("default")))

// cli/object_tool.h: an object tool as a command.
#pragma once

#include "tools/job.h"

int object_tool_main(const ObjectTool *tool, int argc, char **argv);

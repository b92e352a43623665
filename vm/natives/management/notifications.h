/* What the Notification Thread runs. */
#pragma once

void notifications_watch_memory(void);

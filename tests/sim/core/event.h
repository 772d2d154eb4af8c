/* Events. One takes the clock of the stream that it is recorded on, and dies with its context. */
#ifndef SIM_EVENT_H
#define SIM_EVENT_H

#include <cuda.h>

CUresult sim_event_create(CUevent *event, unsigned flags);
CUresult sim_event_destroy(CUevent event);
CUresult sim_event_record(CUevent event, CUstream stream);
CUresult sim_event_query(CUevent event);
CUresult sim_event_synchronize(CUevent event);
CUresult sim_event_elapsed(float *ms, CUevent start, CUevent end);
CUresult sim_stream_wait_event(CUstream stream, CUevent event);

#endif

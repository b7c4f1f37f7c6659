// @ts-expect-error -- kafkajs has no types for its internals. Its version is pinned, and a test watches this patch.
import untypedRequestQueue from 'kafkajs/src/network/requestQueue/index.js';

interface RequestQueue {
  pending: unknown[];
  inflight: Map<number, { sentAt: number; requestTimeout: number; timeoutRequest(): void }>;
  requestTimeoutIntervalId: NodeJS.Timeout;
  isConnected(): boolean;
  destroy(): void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
  scheduleRequestTimeoutCheck: (this: RequestQueue) => void;
}

const TIMEOUT_CHECK_MILLISECONDS = 5000;

const { prototype } = untypedRequestQueue as { prototype: RequestQueue };
const { scheduleCheckPendingRequests } = prototype;

/** For each idle connection, kafkajs wakes every millisecond for requests that it lacks, and ten times a second for timeouts. */
export function quietIdleTimers(): void {
  prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
  };
  prototype.scheduleRequestTimeoutCheck = function () {
    this.destroy();
    this.requestTimeoutIntervalId = setInterval(() => {
      for (const request of this.inflight.values()) {
        if (request.sentAt + request.requestTimeout < Date.now()) request.timeoutRequest();
      }
      // kafkajs stops here even with requests in flight, and then waits for them for ever.
      if (!this.isConnected() && this.inflight.size === 0) this.destroy();
    }, TIMEOUT_CHECK_MILLISECONDS);
  };
}

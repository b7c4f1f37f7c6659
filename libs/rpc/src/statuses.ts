import { type ErrorCode, FlowsieveError } from '@flowsieve/errors';
import { type ServiceError, status } from '@grpc/grpc-js';

export const STATUS_OF: Record<ErrorCode, status> = {
  'bad-input': status.INVALID_ARGUMENT,
  'bad-usage': status.INVALID_ARGUMENT,
  limit: status.RESOURCE_EXHAUSTED,
  unavailable: status.UNAVAILABLE,
  'not-found': status.NOT_FOUND,
  exists: status.ALREADY_EXISTS,
  conflict: status.ABORTED,
  precondition: status.FAILED_PRECONDITION,
};

/** Large enough for a model set ten times the built-in one. */
const MAX_MESSAGE_BYTES = 64 << 20;

export const CHANNEL_OPTIONS = {
  'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
  // A watch may be silent for days, and only a ping shows that a NAT has dropped it.
  'grpc.keepalive_time_ms': 30_000,
  'grpc.keepalive_timeout_ms': 20_000,
  'grpc.enable_channelz': 0,
};

/** The error that the server's handler threw or, if the call never reached one, an error that names the address. */
export function errorOfStatus(address: string, error: ServiceError): FlowsieveError {
  const code = (Object.keys(STATUS_OF) as ErrorCode[]).find((each) => STATUS_OF[each] === error.code) ?? 'unavailable';
  const cause =
    error.details.includes('ECONNREFUSED') && error.details.startsWith('No connection')
      ? 'nothing answers there; is the service or `flowsieve up` running at that address?'
      : error.details.replace(/\.? Resolution note: *$/, '').replace(/^Channel closed before.*/, 'it did not answer');
  return new FlowsieveError(code, code === 'unavailable' ? `${address}: ${cause}` : cause, error);
}

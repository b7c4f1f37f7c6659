// Headers that travel in clear inside UDP. Both the signatures and the quality meters read them.

/** RFC 8489, section 5. */
export const Stun = { headerBytes: 20, cookieAt: 4, cookie: 0x2112a442 } as const;
/** RFC 8656, section 12.4: a relay puts a channel number, whose first four bits are these, and a length in front. */
export const TurnChannel = { prefix: 0x4, headerBytes: 4 } as const;
/** RFC 3550, section 5.1. */
export const Rtp = { headerBytes: 12, sequenceAt: 2, timestampAt: 4, sourceAt: 8, payloadTypeMask: 0x7f } as const;
/** RFC 9000 and RFC 9369. */
export const QuicVersionNumber = { v1: 1, v2: 0x6b3343cf } as const;

const RTP_VERSION = 2;
/** RTCP on the same port has these in place of a payload type (RFC 5761, section 4). */
const FIRST_RTCP_TYPE = 64;
const LAST_RTCP_TYPE = 95;

export function mayBeRtp(view: DataView, at: number): boolean {
  const payloadType = view.getUint8(at + 1) & Rtp.payloadTypeMask;
  return view.getUint8(at) >> 6 === RTP_VERSION && (payloadType < FIRST_RTCP_TYPE || payloadType > LAST_RTCP_TYPE);
}

// RFC 2474, section 3: the DSCP is the upper six bits of IPv4's second byte and of IPv6's traffic class.
const IPV4_SHIFT = 2;
const IPV6_SHIFT = 6;
const DSCP_MASK = 0x3f;
const IPV4_CHECKSUM = 10;

export function isIpv4Header(view: DataView, ipStart: number): boolean {
  return view.getUint8(ipStart) >> 4 === 4;
}

export function readDscp(view: DataView, ipStart: number): number {
  return (view.getUint16(ipStart) >> (isIpv4Header(view, ipStart) ? IPV4_SHIFT : IPV6_SHIFT)) & DSCP_MASK;
}

/** Keeps ECN and the flow label. */
export function writeDscp(view: DataView, ipStart: number, dscp: number): void {
  const isIpv4 = isIpv4Header(view, ipStart);
  const shift = isIpv4 ? IPV4_SHIFT : IPV6_SHIFT;
  const before = view.getUint16(ipStart);
  const after = (before & ~(DSCP_MASK << shift)) | (dscp << shift);
  view.setUint16(ipStart, after);
  if (!isIpv4) return;
  // RFC 1624, equation 3. The header's sum stays the same, so a tunnel's checksum around it stays right too.
  let sum = (view.getUint16(ipStart + IPV4_CHECKSUM) ^ 0xffff) + (before ^ 0xffff) + after;
  sum = (sum & 0xffff) + (sum >> 16);
  sum = (sum & 0xffff) + (sum >> 16);
  view.setUint16(ipStart + IPV4_CHECKSUM, sum ^ 0xffff);
}

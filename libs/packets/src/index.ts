export {
  type Address,
  ADDRESS_WORDS,
  addressAt,
  writeAddress,
  copyAddress,
  copyUntranslated,
  formatAddress,
  isIpv4,
  isSameAddress,
  parsePrefix,
  setIpv4,
} from './address.ts';
export { type ByteSource, streamSource } from './capture/byte-source.ts';
export { editCapture } from './capture/edit-capture.ts';
export { fileSource, standardInputSource } from './capture/file-source.ts';
export { copyFrame, Frame, MICROSECONDS_PER_SECOND, SLACK_BYTES } from './capture/frame.ts';
export { pcapFileHeader, pcapRecord } from './capture/pcap.ts';
export { type CaptureEnd, CaptureReader } from './capture/read-capture.ts';
export { stoppableSource } from './capture/stoppable-source.ts';
export { PacketDecoder } from './decode/decoder.ts';
export { LinkType } from './decode/link-types.ts';
export {
  Circuit,
  DATAGRAM_WORDS,
  DESTINATION,
  ETHERNET_MTU,
  Fragment,
  IpProtocol,
  Packet,
  protocolName,
  SOURCE,
  TcpFlag,
} from './decode/packet.ts';
export { announcedSegmentSize, payloadSequence, TCP_MIN_BYTES } from './decode/transport.ts';
export { mayBeRtp, QuicVersionNumber, Rtp, Stun, TurnChannel } from './decode/udp-payloads.ts';
export { isIpv4Header, readDscp, writeDscp } from './dscp-field.ts';
export { type HostPort, parseHostPort } from './host-port.ts';
export { PrefixTable } from './prefix-table.ts';

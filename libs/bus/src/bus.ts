export interface Message {
  topic: string;
  value: Buffer;
  headers?: Record<string, string>;
}

/** Gets all that has arrived since its last call returned, so batches grow with the load. Calls never overlap. */
export type Handler = (messages: Message[]) => Promise<void> | void;

export interface Consumer {
  /** Whether it has joined its group. */
  readonly isRunning: boolean;
  /** Lets the handler finish, and commits what it has handled. */
  stop(): Promise<void>;
}

/** Topics and consumer groups. Delivery is at least once, and in no particular order. */
export interface Bus {
  /** Resolves once every message is stored. After a failure, some may have been. */
  produce(messages: readonly Message[]): Promise<void>;
  /** Messages count as consumed when the handler returns. If it throws, they come again. It outlasts outages. */
  consume(group: string, topic: string, handler: Handler): Consumer;
  /** Hands over what is produced after it resolves, to this caller alone. It remembers nothing. */
  follow(topics: readonly string[], handler: Handler): Promise<Consumer>;
  /** Creates those that are missing. */
  ensureTopics(topics: readonly string[]): Promise<void>;
  listTopics(): Promise<string[]>;
  /** How many of a topic's messages a group has yet to commit. */
  lag(group: string, topic: string): Promise<number>;
  close(): Promise<void>;
}

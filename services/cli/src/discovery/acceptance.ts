import { ID_PATTERN, OTHER_APPLICATION } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';

export interface AcceptOptions {
  accept?: string;
  as?: string;
  domains?: string[];
}

/** A group, and the application that it is to be. */
export interface Acceptance {
  group: string;
  service: string;
  application: string;
  domains: string[];
}

export function readAcceptance({ accept, as, domains = [] }: AcceptOptions): Acceptance | undefined {
  if (accept === undefined) return undefined;
  const [service = '', application = OTHER_APPLICATION, ...rest] = as?.toLowerCase().split('/') ?? [];
  if (!ID_PATTERN.test(service) || !ID_PATTERN.test(application) || rest.length > 0) {
    const form = 'service/application, each of up to 63 letters, digits and hyphens';
    throw new FlowsieveError('bad-usage', `--accept needs --as ${form}`);
  }
  return { group: accept.toLowerCase(), service, application, domains };
}

export function refuseDomains({ service, application, domains }: Acceptance): void {
  if (domains.length > 0)
    throw new FlowsieveError(
      'exists',
      `--domains is for a new application, and the catalog has ${service}/${application}`,
    );
}

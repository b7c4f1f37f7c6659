export {
  type Application,
  applicationPath,
  type Catalog,
  ID_PATTERN,
  OTHER_APPLICATION,
  type Protocol,
  type Service,
  UNKNOWN_SERVICE,
} from './catalog.ts';
export {
  isConclusive,
  type NameSource,
  type Resolution,
  RULE_BASES,
  type RuleBasis,
  type RuleMatch,
  RuleSet,
} from './rule-set.ts';
export { disclosedLabel, PRIVATE_SERVICE } from './privacy.ts';

/** An outage, a bad key or a broken stream that outlasted the retries. Wait and try later: nobody's work failed. */
export class ModelDown extends Error {
  /** The account has reached its own spend limit, so waiting a few minutes will not help. */
  readonly spendLimit: boolean;

  constructor(message: string, spendLimit: boolean = false) {
    super(message);
    this.spendLimit = spendLimit;
  }
}

/** The model refused, was cut off or missed its schema, or the API rejected the request. It counts as "no". */
export class NoVerdict extends Error {
  readonly refused: boolean;

  constructor(message: string, refused: boolean = false) {
    super(message);
    this.refused = refused;
  }
}

export type Fact = { type: "reported" };

// Pages that only explain still carry the student on to the next one.
import { remember } from "./page.js";

remember();

import { expose } from "comlink";
import { createWorkerStage } from "../race/trial/worker-stage.ts";

expose(createWorkerStage());

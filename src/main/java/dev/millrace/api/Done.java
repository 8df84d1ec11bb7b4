package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/** TiCDC's {@code {}}, unless there is something to warn of. */
record Done(@JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {

    static final Done EMPTY = new Done(List.of());
}

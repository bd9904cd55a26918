// What a reader with only a keyboard needs.
"use strict";

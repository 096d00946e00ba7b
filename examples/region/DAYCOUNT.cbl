      * Stands in for the calendar routine while the region runs.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. DAYCOUNT.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  WS-FIRST-DAY            PIC 9(7).
       01  WS-NEXT-MONTH           PIC 9(8).
       LINKAGE SECTION.
       01  YEAR-AND-MONTH          PIC 9(6).
       01  DAYS-IN-MONTH           PIC S9(4) COMP.
       PROCEDURE DIVISION USING YEAR-AND-MONTH DAYS-IN-MONTH.
           COMPUTE WS-FIRST-DAY =
               FUNCTION INTEGER-OF-DATE (YEAR-AND-MONTH * 100 + 1)
           COMPUTE WS-NEXT-MONTH =
               FUNCTION DATE-OF-INTEGER (WS-FIRST-DAY + 31)
           COMPUTE DAYS-IN-MONTH =
               32 - FUNCTION MOD (WS-NEXT-MONTH, 100)
           GOBACK.

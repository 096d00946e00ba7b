      * Each task of a pseudo-conversation pays into a VSAM account.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. PAYVSAM.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  ACCOUNT.
           05  ACCOUNT-ID          PIC 9(8).
           05  BALANCE             PIC S9(9)V99 COMP-3 VALUE 0.
           05  FILLER              PIC X(286) VALUE 'SAMPLE'.
       01  RESPONSE                PIC S9(8) COMP.
       01  SCREEN-TEXT.
           05  SHOWN               PIC Z(8)9.99.
           05  FILLER              PIC X(600) VALUE ' PAID'.
       01  STATE.
           05  PAYMENTS            PIC S9(9) COMP VALUE 0.
           05  FILLER              PIC X(196) VALUE SPACES.
       LINKAGE SECTION.
       01  DFHCOMMAREA             PIC X(200).
       PROCEDURE DIVISION.
           IF EIBCALEN > 0
               MOVE DFHCOMMAREA TO STATE
           END-IF
           ADD 1 TO PAYMENTS
           COMPUTE ACCOUNT-ID = FUNCTION MOD(PAYMENTS 100)
           EXEC CICS READ FILE('ACCOUNTS') INTO(ACCOUNT)
               RIDFLD(ACCOUNT-ID) UPDATE RESP(RESPONSE) END-EXEC
           ADD 1.25 TO BALANCE
           IF RESPONSE = DFHRESP(NOTFND)
               EXEC CICS WRITE FILE('ACCOUNTS') FROM(ACCOUNT)
                   RIDFLD(ACCOUNT-ID) END-EXEC
           ELSE
               EXEC CICS REWRITE FILE('ACCOUNTS') FROM(ACCOUNT) END-EXEC
           END-IF
           EXEC CICS WRITEQ TS QUEUE('PAYMENTS') FROM(STATE) END-EXEC
           MOVE BALANCE TO SHOWN
           EXEC CICS SEND TEXT FROM(SCREEN-TEXT) ERASE END-EXEC
           EXEC CICS RETURN TRANSID(EIBTRNID) COMMAREA(STATE) END-EXEC.

      * Each task of a pseudo-conversation pays into a Db2 account.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. PAYSQL.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           EXEC SQL INCLUDE SQLCA END-EXEC.
       01  ACCOUNT-ID              PIC S9(9) COMP.
       01  OWNER                   PIC X(30) VALUE 'SAMPLE'.
       01  BALANCE                 PIC S9(9)V99 COMP-3.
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
           EXEC SQL SELECT OWNER, BALANCE INTO :OWNER, :BALANCE
               FROM ACCOUNT WHERE ID = :ACCOUNT-ID END-EXEC
           IF SQLCODE = 100
               MOVE 0 TO BALANCE
               EXEC SQL INSERT INTO ACCOUNT
                   VALUES (:ACCOUNT-ID, :OWNER, 0) END-EXEC
           END-IF
           ADD 1.25 TO BALANCE
           EXEC SQL UPDATE ACCOUNT SET BALANCE = :BALANCE
               WHERE ID = :ACCOUNT-ID END-EXEC
           EXEC SQL INSERT INTO POSTING
               VALUES (:PAYMENTS, :ACCOUNT-ID, 1.25) END-EXEC
           MOVE BALANCE TO SHOWN
           EXEC CICS SEND TEXT FROM(SCREEN-TEXT) ERASE END-EXEC
           EXEC CICS RETURN TRANSID(EIBTRNID) COMMAREA(STATE) END-EXEC.

      * Posts payments to Db2 accounts, then totals them with a cursor.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. POSTSQL.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
           EXEC SQL INCLUDE SQLCA END-EXEC.
       01  ACCOUNT-ID              PIC S9(9) COMP.
       01  OWNER                   PIC X(30) VALUE 'SAMPLE'.
       01  BALANCE                 PIC S9(9)V99 COMP-3.
       01  PAYMENTS                PIC S9(9) COMP.
       01  TOTAL                   PIC 9(9)V99 VALUE 0.
           EXEC SQL DECLARE POSTINGS CURSOR FOR
               SELECT ACCOUNT, AMOUNT FROM POSTING END-EXEC.
       PROCEDURE DIVISION.
           PERFORM PAY VARYING PAYMENTS FROM 1 BY 1
               UNTIL PAYMENTS > 20000
           EXEC SQL OPEN POSTINGS END-EXEC
           PERFORM UNTIL SQLCODE NOT = 0
               MOVE 0 TO BALANCE
               EXEC SQL FETCH POSTINGS
                   INTO :ACCOUNT-ID, :BALANCE END-EXEC
               ADD BALANCE TO TOTAL
           END-PERFORM
           DISPLAY TOTAL
           GOBACK.
       PAY.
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
               VALUES (:PAYMENTS, :ACCOUNT-ID, 1.25) END-EXEC.

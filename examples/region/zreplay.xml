<zreplay>
  <source programs="../cobol/*.cbl,*.cbl" copybooks="../copy" maps="../bms/*.bms"/>
  <scenarios files="messages.scenario"/>
  <region sql="bank.sql" psb="CARDSTOP.psb">
    <transaction id="CUST" program="CUSTMENU"/>
    <dataset name="BANK.RATES" files="RATES" recordLength="7" keyLength="4" load="rates.ebc"/>
    <ims dbd="CARDS.dbd" load="cards.txt"/>
  </region>
</zreplay>

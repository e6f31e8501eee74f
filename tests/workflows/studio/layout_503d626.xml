<View className="ew-page">
  <View className="ew-pictures">
    <View className="ew-slot">
      <Header size="5" value="$label1"/>
      <Image name="image1" value="$image1" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
    <View className="ew-slot">
      <Header size="5" value="$label2"/>
      <Image name="image2" value="$image2" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
    <View className="ew-slot">
      <Header size="5" value="$label3"/>
      <Image name="image3" value="$image3" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
    <View className="ew-slot">
      <Header size="5" value="$label4"/>
      <Image name="image4" value="$image4" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
    <View className="ew-slot">
      <Header size="5" value="$label5"/>
      <Image name="image5" value="$image5" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
  </View>
  <View className="ew-form">
    <View className="ew-notice"><Header size="5" value="$notice"/></View>
    <Header size="3" value="$heading"/>
    <Text name="about" value="$guidance"/>
    <View className="ew-verdict">
      <Choices name="verdict" toName="about" required="true" showInline="true" choice="single-radio"
               requiredMessage="Choose a verdict with a number key first.">
        <Choice value="accept" hotkey="1"/>
        <Choice value="fix" hotkey="2"/>
        <Choice value="reject: does not fit the image" hotkey="3"/>
        <Choice value="reject: does not fit the task" hotkey="4"/>
        <Choice value="reject: unclear" hotkey="5"/>
        <Choice value="reject: too easy" hotkey="6"/>
        <Choice value="reject: image is unsuitable" hotkey="7"/>
        <Choice value="reject: other" hotkey="8"/>
      </Choices>
    </View>
    <Header size="5" value="Instruction (en)"/>
    <View className="ew-instruction">
      <TextArea name="instruction_en" toName="about" editable="true" maxSubmissions="1" rows="2"
                placeholder="Write the instruction"/>
    </View>
    <Header size="5" value="Instruction (zh)"/>
    <View className="ew-instruction">
      <TextArea name="instruction_zh" toName="about" editable="true" maxSubmissions="1" rows="2"
                placeholder="Write the instruction"/>
    </View>
    <Header size="5" value="Checklist: dimension | weight | expected answer | question"/>
    <View className="ew-checklist">
      <TextArea name="checklist" toName="about" editable="true" rows="1"
                placeholder="Add a row and press Enter, such as IF | 3 | yes | Is the door green?"/>
    </View>
    <View className="ew-note">
      <TextArea name="note" toName="about" editable="true" maxSubmissions="1" rows="1" placeholder="Note (optional)"/>
    </View>
  </View>
</View>
